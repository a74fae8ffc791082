{{- $provisions := eq .Values.mode "provision" }}
{{- if and $provisions (not .Values.clusterName) }}
{{- fail "mode=provision needs clusterName, the name of the EKS cluster." }}
{{- end }}
{{- if and $provisions (not .Values.aws.enabled) }}
{{- fail "mode=provision needs AWS. Leave aws.enabled true." }}
{{- end }}
{{- /* The roles and the probes depend on these. */}}
{{- range list "MODE" "PLAYGROUND_DIR" "LEADER_ELECTION_NAME" "LEADER_ELECTION_NAMESPACE" "POD_NAME" "METRICS_PORT" "HEALTH_PROBE_PORT" }}
{{- if hasKey $.Values.settings . }}
{{- fail (printf "The chart sets %s itself. Take it out of settings." .) }}
{{- end }}
{{- end }}
{{- $env := dict "MODE" .Values.mode "LEADER_ELECTION_NAME" (include "dryfit.lease" .) "LEADER_ELECTION_NAMESPACE" .Release.Namespace }}
{{- with .Values.clusterName }}{{ $_ := set $env "CLUSTER_NAME" . }}{{ end }}
{{- with .Values.interruptionQueue }}{{ $_ := set $env "INTERRUPTION_QUEUE" . }}{{ end }}
{{- with .Values.region }}{{ $_ := set $env "AWS_REGION" . }}{{ end }}
{{- if not .Values.aws.enabled }}{{ $_ := set $env "DISABLE_AWS" "true" }}{{ end }}
{{- if .Values.playground.enabled }}{{ $_ := set $env "PLAYGROUND_DIR" "/usr/share/dryfit/playground" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "dryfit.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "dryfit.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "dryfit.name" . }}
      {{- with .Values.priorityClassName | default (ternary "system-cluster-critical" "" $provisions) }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- if $provisions }}
      # CoreDNS may be waiting for a node that this pod has yet to launch.
      dnsPolicy: Default
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- range $name, $value := merge $env .Values.settings }}
            - {name: {{ $name | quote }}, value: {{ $value | toString | quote }}}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            initialDelaySeconds: 10
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
            timeoutSeconds: 10
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      affinity:
        {{- if $provisions }}
        # It must not depend on a node that it may drain.
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: karpenter.sh/nodepool, operator: DoesNotExist}]
        {{- end }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "dryfit.selector" . | nindent 20 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "dryfit.selector" . | nindent 6 }}
{{- end }}
