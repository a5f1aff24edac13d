swagger: "2.0"
info: { title: Old stable, version: "1" }
host: old.stable.example
basePath: /v0
schemes: [http, https]
securityDefinitions:
  key: { type: apiKey, in: query, name: api_key }
paths:
  /horses:
    get:
      operationId: list
      parameters:
        - { name: ids, in: query, type: array, items: { type: integer } }
        - { name: coats, in: query, type: array, collectionFormat: pipes, items: { type: string } }
        - { name: tags, in: query, type: array, collectionFormat: multi, items: { type: string } }
        - { name: api_key, in: query, type: string }
      responses: &ok
        200: { description: Fine }
    post:
      operationId: add
      consumes: [application/json]
      parameters:
        - { name: horse, in: body, required: true, schema: { type: object, properties: { name: { type: string } } } }
      responses: *ok
  /feed:
    post:
      operationId: order
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - { name: kind, in: formData, required: true, type: string }
      responses: *ok
  /papers:
    post:
      operationId: upload
      consumes: [multipart/form-data]
      parameters:
        - { name: file, in: formData, required: true, type: file }
      responses: *ok
