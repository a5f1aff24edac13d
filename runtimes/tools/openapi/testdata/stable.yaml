openapi: 3.0.3
info: { title: Stable, version: 1.0 }
servers:
  - url: https://{region}.stable.example/v1
    variables: { region: { default: eu } }
security: [{ key: [] }]
paths:
  /horses:
    get:
      operationId: horses/list
      summary: List horses
      tags: [horses]
      parameters:
        - { name: colour, in: query, schema: { type: array, items: { type: string } } }
        - { name: ids, in: query, explode: false, schema: { type: array, items: { type: integer } } }
        - { name: filter, in: query, style: deepObject, explode: true, schema: { type: object } }
        - { name: X-Version, in: header, required: true, schema: { type: string, enum: ["2"] } }
      responses: &ok
        200: { description: Fine }
    post:
      operationId: addHorse
      tags: [horses]
      parameters:
        - { name: X-Yard, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Horse" }
      responses: *ok
  /horses/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    put:
      operationId: replaceHorse
      tags: [horses]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Horse" }
      responses: *ok
    delete:
      tags: [horses]
      responses: *ok
  /feed:
    post:
      operationId: orderFeed
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [kind]
              properties: { kind: { type: string }, bales: { type: integer } }
      responses: *ok
    put:
      operationId: setRations
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: array, items: { type: number, minimum: 0, exclusiveMinimum: true } }
      responses: *ok
  /papers:
    post:
      operationId: filePapers
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, title]
              properties: { file: { type: string, format: binary }, title: { type: string } }
      responses: *ok
    put:
      operationId: setNote
      requestBody:
        required: true
        content:
          text/plain:
            schema: { type: string }
      responses: *ok
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
  schemas:
    Record:
      type: object
      properties:
        id: { type: integer, readOnly: true }
    Horse:
      allOf:
        - $ref: "#/components/schemas/Record"
        - required: [id, name]
          properties:
            name: { type: string, pattern: "^(?!Mr )" }
            coat: { type: string, enum: [bay, grey], nullable: true }
            shoe: { oneOf: [{ type: integer }, { type: string }] }
            foals: { type: array, items: { $ref: "#/components/schemas/Horse" } }
