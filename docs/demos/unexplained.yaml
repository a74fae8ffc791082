# Four pods of one Job, each with a cause of its own.
apiVersion: v1
kind: Pod
metadata:
  name: run-a
  ownerReferences:
    - {kind: Job, name: run, controller: true}
spec:
  nodeSelector:
    team: a
  containers:
    - name: main
---
apiVersion: v1
kind: Pod
metadata:
  name: run-b
  ownerReferences:
    - {kind: Job, name: run, controller: true}
spec:
  nodeSelector:
    team: b
  containers:
    - name: main
---
apiVersion: v1
kind: Pod
metadata:
  name: run-c
  ownerReferences:
    - {kind: Job, name: run, controller: true}
spec:
  nodeSelector:
    team: c
  containers:
    - name: main
---
apiVersion: v1
kind: Pod
metadata:
  name: run-d
  ownerReferences:
    - {kind: Job, name: run, controller: true}
spec:
  nodeSelector:
    team: d
  containers:
    - name: main
