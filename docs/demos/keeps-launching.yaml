# The volume's zone is only in a label, which kube-scheduler
# reads and Karpenter does not.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: data}
  containers:
    - name: main
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  volumeName: disk
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk
  labels: {topology.kubernetes.io/zone: us-east-1b}
spec:
  capacity: {storage: 10Gi}
