// The API's page. Without a validator, Swagger UI calls no other host.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#description", validatorUrl: null });
