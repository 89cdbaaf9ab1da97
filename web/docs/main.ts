declare const SwaggerUIBundle: (options: object) => void;

// Its validator would send the document to an outside service.
SwaggerUIBundle({ url: '/openapi.json', dom_id: '#reference', validatorUrl: null, deepLinking: true });
