apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-03-04T05:06:07Z'
  generateName: app-APP-7d9f8b6c54-
  labels:
    app: app-APP
    app.kubernetes.io/part-of: shop
    pod-template-hash: 7d9f8b6c54
  name: app-APP-7d9f8b6c54-SERIAL
  namespace: team-TEAM
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicaSet
    name: app-APP-7d9f8b6c54
    uid: 0b7e55c1-93aa-4f6e-8c21-APP
  resourceVersion: "8104"
  uid: 6f1c2a9e-41d7-4b0c-9a55-SERIAL
spec:
  containers:
  - args:
    - --port=8080
    - --log-format=json
    env:
    - name: LOG_LEVEL
      value: info
    - name: DATABASE_URL
      value: postgres://db-APP.internal:5432/app
    - name: POD_NAME
      valueFrom:
        fieldRef:
          apiVersion: v1
          fieldPath: metadata.name
    image: registry.example/app-APP:1.4.2
    imagePullPolicy: IfNotPresent
    name: main
    ports:
    - containerPort: 8080
      name: http
      protocol: TCP
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /healthz
        port: 8080
        scheme: HTTP
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    resources:
      limits:
        memory: 512Mi
      requests:
        cpu: 250m
        memory: 512Mi
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts:
    - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      name: kube-api-access-SERIAL
      readOnly: true
  dnsPolicy: ClusterFirst
  nodeName: node-NODE.ec2.internal
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
  topologySpreadConstraints:
  - labelSelector:
      matchLabels:
        app: app-APP
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
  volumes:
  - name: kube-api-access-SERIAL
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken:
          expirationSeconds: 3607
          path: token
      - configMap:
          items:
          - key: ca.crt
            path: ca.crt
          name: kube-root-ca.crt
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: '2026-03-04T05:06:07Z'
    status: 'True'
    type: Initialized
  - lastProbeTime: null
    lastTransitionTime: '2026-03-04T05:06:07Z'
    status: 'True'
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: '2026-03-04T05:06:07Z'
    status: 'True'
    type: ContainersReady
  - lastProbeTime: null
    lastTransitionTime: '2026-03-04T05:06:07Z'
    status: 'True'
    type: PodScheduled
  containerStatuses:
  - containerID: containerd://9c1185a5c5e9fc54612808977ee8f548b2258d31SERIAL
    image: registry.example/app-APP:1.4.2
    lastState: {}
    name: main
    ready: true
    restartCount: 0
    started: true
    state:
      running:
        startedAt: '2026-03-04T05:06:07Z'
  hostIP: 10.0.3.17
  phase: Running
  podIP: 10.0.9.41
  qosClass: Burstable
  startTime: '2026-03-04T05:06:07Z'
