services:
  sqerr:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Safe only while the port is published on loopback. A token, if set, is required anyway.
      SQERR_ALLOW_ANONYMOUS: "true"
      SQERR_TOKEN: ${SQERR_TOKEN:-}
      SQERR_WORKERS: "2"
    # 1 GiB for each worker at its limits.
    mem_limit: 2g
    read_only: true
    tmpfs:
      - /tmp:size=64m,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 65s
    restart: unless-stopped
