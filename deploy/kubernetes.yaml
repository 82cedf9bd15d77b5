# First: kubectl create secret generic sqerr --from-literal=token="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sqerr
spec:
  replicas: 2
  selector:
    matchLabels: {app: sqerr}
  template:
    metadata:
      labels: {app: sqerr}
    spec:
      # Service links would set SQERR_PORT to tcp://..., which the server refuses.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 70
      containers:
        - name: sqerr
          image: sqerr:0.4.0 # the image that you built and pushed
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: SQERR_WORKERS, value: "2"}
            - name: SQERR_TOKEN
              valueFrom:
                secretKeyRef: {name: sqerr, key: token}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            initialDelaySeconds: 15
            timeoutSeconds: 5
          lifecycle:
            preStop: # time for the Service to stop sending requests here
              exec: {command: [sleep, "5"]}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: sqerr
spec:
  selector: {app: sqerr}
  ports:
    - {name: http, port: 80, targetPort: http}
