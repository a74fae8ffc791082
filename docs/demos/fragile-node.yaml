# dryfit plan --packing cheapest --max-node-cpu 4
# No node of 4 vCPUs holds this pod.
apiVersion: v1
kind: Pod
metadata: {name: batch}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: 6}
