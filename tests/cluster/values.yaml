# The chart's values in every test: all as in a cluster, only sooner.
clusterName: test
# In advise mode its pods could land on a test's nodes, and change what becomes of them.
nodeSelector: {kubernetes.io/hostname: system}
settings:
  AWS_RETRY_DELAY: 20ms
  AWS_VISIBILITY_DELAY: 5s
  BATCH_IDLE_DURATION: 100ms
  BATCH_MAX_DURATION: 1s
  ADVICE_INTERVAL: 200ms
  STATUS_INTERVAL: 300ms
  RETRY_DELAY: 50ms
  DRAIN_INTERVAL: 100ms
  DRAIN_MINIMUM: 200ms
  INSTANCE_POLL_INTERVAL: 100ms
  GC_INTERVAL: 500ms
  GC_MINIMUM_AGE: 1s
  KARPENTER_CHECK_INTERVAL: 200ms
  LEASE_RENEW_INTERVAL: 300ms
  # So that a busy machine costs no leader its place.
  LEASE_DURATION: 10m
  # Only the tests of disruption want nodes to go by themselves.
  DISRUPTION_INTERVAL: 1h
  # The built-in catalog spares most tests the listing of a whole region.
  CATALOG_REFRESH_INTERVAL: 0s
