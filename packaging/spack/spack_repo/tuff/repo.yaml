repo:
  namespace: tuff
  api: v2.0
