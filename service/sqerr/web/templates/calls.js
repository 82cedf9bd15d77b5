// The JSON calls below the form.
const spec = await (await fetch(root + "openapi.json")).json();
// Tables have the form above, and their query parameters would bury an operation's JSON body.
for (const { post } of Object.values(spec.paths).filter((path) => path.post)) {
  post.requestBody.content = { "application/json": post.requestBody.content["application/json"] };
  post.parameters = [];
}
delete spec.components.securitySchemes;
SwaggerUIBundle({
  dom_id: "#page",
  spec: { ...spec, security: [], servers: [{ url: root.slice(0, -1) }] },
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...authorization() } }),
});
