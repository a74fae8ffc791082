# An event of kube-scheduler's, and nothing else.
Warning  FailedScheduling  pod/web  0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.
