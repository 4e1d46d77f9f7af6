- id: crmlang-fmt
  name: crmlang fmt
  description: Lay .crm files out in place, keeping their comments.
  entry: crmlang fmt
  language: python
  files: \.crm$

- id: crmlang-check
  name: crmlang check
  description: Report every problem of each .crm file.
  entry: crmlang check
  language: python
  files: \.crm$
