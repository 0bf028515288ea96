apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  labels:
    team: shop
spec:
  replicas: 3
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      initContainers:
        - name: migrate
          image: shop/migrate:latest
          resources:
            limits: {memory: 256Mi}
      containers:
        - name: web
          image: shop/storefront:4.2.0
          resources:
            limits: {memory: 1Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-report
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: shop/report:1.9.3
              resources:
                limits: {memory: 3000M}
---
apiVersion: v1
kind: Pod
metadata:
  name: packet-capture
  labels:
    team: network
spec:
  containers:
    - name: capture
      image: tools/capture:2.0.1
      securityContext:
        privileged: true
      resources:
        limits: {memory: 128Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
  labels:
    team: shop
spec:
  selector: {app: store-front}
  ports:
    - port: 80
      targetPort: 8080
