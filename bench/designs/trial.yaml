analyse:
  EAP: {kind: irt-change}
