{{- $provisions := eq .Values.mode "provision" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "dryfit.wideName" . | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
rules:
  # What scheduling reads.
  - apiGroups: [""]
    resources: [pods, nodes, namespaces, persistentvolumeclaims, persistentvolumes, limitranges]
    verbs: [list, watch]
  - {apiGroups: [apps], resources: [daemonsets, deployments], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodeclaims, nodeoverlays], verbs: [list, watch]}
  - {apiGroups: [karpenter.k8s.aws], resources: [ec2nodeclasses], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  {{- if .Values.playground.enabled }}
  # The workloads that the playground shows.
  - {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "dryfit.wideName" . | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "dryfit.wideName" . | quote }}}
{{ include "dryfit.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
rules:
  # RBAC cannot limit `create` to a name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "dryfit.lease" . }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "dryfit.name" . }}}
{{ include "dryfit.subjects" . }}
{{- if $provisions }}
{{- /* Two releases would each launch a node for every pod. Helm lets only one own an object of this name. */}}
{{- $sole := "dryfit:only-one-release-may-provision" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $sole | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
rules:
  # Launching. A claim and a Node each hold back the deletion of their owner.
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [get, create, patch, delete]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims/status, nodepools/status], verbs: [patch]}
  # A pool carries the hash that drift compares.
  - {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [patch]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims/finalizers, nodepools/finalizers], verbs: [update]}
  - {apiGroups: [karpenter.k8s.aws], resources: [ec2nodeclasses, ec2nodeclasses/status], verbs: [patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, patch, delete]}
  # Draining. A pod is deleted only once a terminationGracePeriod runs out.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [list, watch]}
  # Looking for a live Karpenter.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $sole | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $sole | quote }}}
{{ include "dryfit.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "dryfit.wideName" . | quote }}
  namespace: kube-system
  labels: {{- include "dryfit.labels" . | nindent 4 }}
rules:
  # Its address goes into user data.
  - {apiGroups: [""], resources: [services], resourceNames: [kube-dns], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "dryfit.wideName" . | quote }}
  namespace: kube-system
  labels: {{- include "dryfit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "dryfit.wideName" . | quote }}}
{{ include "dryfit.subjects" . }}
{{- end }}
