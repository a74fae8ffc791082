apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"spec":{"containers":[{"env":[{"name":"KEY","value":"canary-applied"}]}]}}
spec:
  template:
    spec:
      containers:
      - name: main
        env:
        - name: KEY
          value: canary-env
        - {name: OTHER, value: $canary-flow}
        args:
        - --token=canary-arg
        resources:
          requests: {cpu: 1}
      - {name: side, args: [canary-first,
          canary-second], resources: {requests: {cpu: 1}}}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: scripted
spec:
  userData: |
    #!/bin/bash
    export TOKEN=canary-script
    password: canary-setting
  role: node
---
{
  "apiVersion": "v1",
  "kind": "Pod",
  "metadata": {"name": "pretty"},
  "spec": {
    "containers": [
      {
        "env": [
          {
            "value": "canary-json",
            "name": "KEY"
          }
        ],
        "name": "main"
      }
    ]
  }
}
---
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "line"}, "spec": {"containers": [{"args": ["canary-line"], "resources": {"requests": {cpu: 1}}}]}}
---
apiVersion: v1
data:
  first: canary-map
  canary-key: |
    canary-file
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: v1
stringData:
  password: canary-secret
kind: Secret
metadata: {name: login}
