// With no validator, nothing is sent to another host.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#swagger", validatorUrl: null });
