# kube-scheduler has chosen a node to make room on.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: "1"}
status:
  nominatedNodeName: node-1
