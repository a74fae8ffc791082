apiVersion: apps/v1
kind: ReplicaSet
metadata:
  creationTimestamp: '2026-03-04T05:06:07Z'
  labels:
    app: app-APP
    app.kubernetes.io/part-of: shop
    pod-template-hash: 7d9f8b6c54
  name: app-APP-7d9f8b6c54
  namespace: team-TEAM
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: Deployment
    name: app-APP
    uid: 0b7e55c1-93aa-4f6e-8c21-APP
  resourceVersion: "8104"
  uid: 6f1c2a9e-41d7-4b0c-9a55-SERIAL
spec:
  replicas: 20
  selector:
    matchLabels:
      app: app-APP
      app.kubernetes.io/part-of: shop
      pod-template-hash: 7d9f8b6c54
  template:
    metadata:
      labels:
        app: app-APP
        app.kubernetes.io/part-of: shop
        pod-template-hash: 7d9f8b6c54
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
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app: app-APP
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
status:
  readyReplicas: 20
  replicas: 20
