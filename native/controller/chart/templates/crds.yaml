{{- /*
Deleting a CRD deletes every NodeClaim, and with it every node. So these are hooks, which no upgrade,
rollback or uninstall touches, and they appear only when Helm has seen that the cluster has none.
`helm template` sees no cluster, so what it prints can never be applied over Karpenter's.
*/}}
{{- if and .Values.crds.install (lookup "v1" "Namespace" "" "kube-system") }}
{{- $definitions := list }}
{{- $present := false }}
{{- range .Files.Get "files/crds.yaml" | printf "\n%s" | splitList "\n---\n" }}
{{- with fromYaml . }}
{{- $definitions = append $definitions . }}
{{- $present = or $present (lookup .apiVersion .kind "" .metadata.name) }}
{{- end }}
{{- end }}
{{- if not $present }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "hook-failed" }}
{{- range $definitions }}
---
{{ merge . (dict "metadata" (dict "annotations" $hook)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
