# Only a container's resources.
resources:
  requests: {cpu: "3", memory: 12Gi}
