{{- define "dryfit.name" -}}
{{- if contains "dryfit" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-dryfit{{ end -}}
{{- end }}

{{/* For objects outside the release's namespace, where two releases of one name could meet. */}}
{{- define "dryfit.wideName" -}}
{{ include "dryfit.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{/* Each release has its own, so that one that advises never keeps another from provisioning. */}}
{{- define "dryfit.lease" -}}
{{ include "dryfit.name" . }}-leader-election
{{- end }}

{{- define "dryfit.selector" -}}
app.kubernetes.io/name: dryfit-controller
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* `dryfit --cluster` finds the Service by its name label, and reads its mode. */}}
{{- define "dryfit.labels" -}}
{{ include "dryfit.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
dryfit/mode: {{ .Values.mode }}
{{- end }}

{{- define "dryfit.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "dryfit.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
