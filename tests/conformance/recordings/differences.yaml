"0331": >-
  Three spreads tie at once, on zone, capacity type and a custom key, and Karpenter breaks each tie at
  random. No two of its eight runs are alike. The same pods are placed, but grouped into other claims.
"0363": >-
  Zones and racks tie. Karpenter tries one pair at random and fails the pod if that pair does not work,
  as it did in seven of eight runs. dryfit tries the next pair, and the eighth run chose another rack.
"0507": >-
  A spread on the instance type ties across many types, and Karpenter picks among them at random. Only
  the type of each claim differs.
