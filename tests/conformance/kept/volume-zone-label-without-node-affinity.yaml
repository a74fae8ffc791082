# kube-scheduler holds a pod to the zone in its volume's label, even with no node affinity.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: us-east-1a}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "20"}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: us-east-1b}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "20"}
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: pv
  labels: {topology.kubernetes.io/zone: us-east-1b}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: ebs.csi.aws.com, volumeHandle: vol-1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations: {pv.kubernetes.io/bind-completed: "yes"}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: pv}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
