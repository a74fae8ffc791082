# An event of kube-scheduler's, and nothing else.
Warning  FailedScheduling  pod/web  0/3 nodes are available: 3 Insufficient cpu.
