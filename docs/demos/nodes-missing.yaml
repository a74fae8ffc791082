# The pod runs on a node that is not here.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-1
  containers:
    - name: main
