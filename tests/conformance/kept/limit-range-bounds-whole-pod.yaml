# Only `within` is admitted: the others pass the pod's maximum together, have no limit for it, ask for
# less than its minimum, or have a limit of more than twice their request.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds}
spec:
  limits: [{type: Pod, min: {cpu: 200m}, max: {cpu: "1"}, maxLimitRequestRatio: {cpu: "2"}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: within}
spec:
  replicas: 1
  selector: {matchLabels: {app: within}}
  template:
    metadata: {labels: {app: within}}
    spec:
      containers:
        - {name: c0, image: app, resources: {limits: {cpu: 500m}}}
        - {name: c1, image: app, resources: {requests: {cpu: 100m}, limits: {cpu: 500m}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: together}
spec:
  replicas: 1
  selector: {matchLabels: {app: together}}
  template:
    metadata: {labels: {app: together}}
    spec:
      containers:
        - {name: c0, image: app, resources: {limits: {cpu: 600m}}}
        - {name: c1, image: app, resources: {limits: {cpu: 600m}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unlimited}
spec:
  replicas: 1
  selector: {matchLabels: {app: unlimited}}
  template:
    metadata: {labels: {app: unlimited}}
    spec:
      containers:
        - {name: c0, image: app, resources: {requests: {cpu: 500m}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: small}
spec:
  replicas: 1
  selector: {matchLabels: {app: small}}
  template:
    metadata: {labels: {app: small}}
    spec:
      containers:
        - {name: c0, image: app, resources: {limits: {cpu: 100m}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: uneven}
spec:
  replicas: 1
  selector: {matchLabels: {app: uneven}}
  template:
    metadata: {labels: {app: uneven}}
    spec:
      containers:
        - {name: c0, image: app, resources: {requests: {cpu: 300m}, limits: {cpu: 700m}}}
