"0014": >-
  Karpenter's claims include a DaemonSet that dryfit's leave out. It runs on some of the types only,
  and has two required terms. Probably the cause of 0027; not confirmed.
"0027": >-
  A DaemonSet runs on amd64 only. When Karpenter takes the least overhead among a claim's types, it
  mistakes an empty overhead for none seen yet, so the result depends on an unordered map. Every
  recorded run adds the DaemonSet to the claim's requests; dryfit takes the true least.
"0079": >-
  Karpenter's claims are in other zones and of another capacity type. Probably a tie between capacity
  types that no run broke as dryfit does; not confirmed.
"0262": >-
  As 0027, with a DaemonSet on arm64 only. The larger requests also change the overrides.
