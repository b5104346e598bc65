beans:
  path: beans
  prefix: baton-
  id_length: 4
  default_status: todo
  default_type: task
