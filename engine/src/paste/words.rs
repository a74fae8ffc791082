//! The keys that tell a manifest from prose, and what scheduling reads from what it does not.

/// At the top of nearly every object.
pub fn is_top(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "metadata" | "spec")
}

/// Text with such a key is a manifest or a part of one.
pub fn is_telling(key: &str) -> bool {
    is_top(key)
        || matches!(
            key,
            "Kind"
                | "items"
                | "template"
                | "requirements"
                | "operator"
                | "taints"
                | "nodeClassRef"
                | "containers"
                | "image"
                | "resources"
                | "requests"
                | "nodeSelector"
                | "affinity"
                | "nodeAffinity"
                | "podAffinity"
                | "podAntiAffinity"
                | "tolerations"
                | "topologySpreadConstraints"
                | "topologyKey"
        )
}

/// At the top of a log record.
pub fn is_of_log(key: &str) -> bool {
    matches!(key, "level" | "logger" | "msg" | "message" | "log" | "ts" | "@timestamp" | "@message")
}

/// Holds scripts, secrets or other programs' templates, so braces and quotes there are as meant.
pub fn is_free_text(key: &str) -> bool {
    matches!(
        key,
        "annotations"
            | "args"
            | "binaryData"
            | "command"
            | "data"
            | "description"
            | "env"
            | "envFrom"
            // Slips for `env` and `userData`, whose contents are no less private.
            | "envs"
            | "environment"
            | "userdata"
            | "lifecycle"
            | "livenessProbe"
            | "managedFields"
            | "message"
            | "readinessProbe"
            | "startupProbe"
            | "status"
            | "stringData"
            | "userData"
    )
}

/// Whatever stands under such a key, pods are placed the same.
pub fn is_inert(key: &str) -> bool {
    is_free_text(key)
        || matches!(
            key,
            "associatePublicIPAddress"
                | "deleteOnTermination"
                | "detailedMonitoring"
                | "disruption"
                | "encrypted"
                | "expireAfter"
                | "image"
                | "imagePullPolicy"
                | "imagePullSecrets"
                | "instanceProfile"
                | "iops"
                | "kmsKeyID"
                | "metadataOptions"
                | "containerPort"
                | "role"
                | "securityContext"
                | "securityGroupSelector"
                | "securityGroupSelectorTerms"
                | "serviceAccountName"
                | "tags"
                | "terminationGracePeriod"
                | "throughput"
                | "ttlSecondsAfterEmpty"
                | "ttlSecondsUntilExpired"
                | "volumeMounts"
                | "volumeType"
        )
}
