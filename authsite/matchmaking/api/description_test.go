package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/sitetest"
)

// described is openapi.yaml, made stricter: an answer may have no field that it does not list, and a refusal no other code.
var described = sync.OnceValue(func() *openapi3.T {
	doc := sitetest.Must(openapi3.NewLoader().LoadFromData(api.Description))
	for _, ref := range doc.Components.Schemas {
		s := ref.Value
		if s.AllOf != nil {
			s.Properties = openapi3.Schemas{}
			for _, part := range s.AllOf {
				maps.Copy(s.Properties, part.Value.Properties)
				s.Required = append(s.Required, part.Value.Required...)
			}
			s.AllOf = nil
		}
		s.AdditionalProperties.Has = new(false)
	}
	code := doc.Components.Schemas["Refusal"].Value.Properties["code"].Value
	code.Enum = code.Extensions["x-extensible-enum"].([]any)
	return doc
})

var router = sync.OnceValue(func() routers.Router { return sitetest.Must(gorillamux.NewRouter(described())) })

func fits(schema string, data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return described().Components.Schemas[schema].Value.VisitJSON(value)
}

// referee carries every request of the tests. Each answer must be as described, and so must each request that succeeds.
type referee struct {
	http.RoundTripper
	t         testing.TB
	succeeded sync.Map // of operations
}

func (r *referee) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	if err != nil || !strings.HasPrefix(request.URL.Path, api.Prefix) || request.Method == http.MethodOptions {
		return response, err
	}
	var body []byte
	if response.StatusCode != http.StatusSwitchingProtocols {
		if body, err = io.ReadAll(response.Body); err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err := r.judge(request.Clone(context.Background()), response, body); err != nil {
		r.t.Errorf("%s %s, answered with %d %s, breaks openapi.yaml: %v", request.Method, request.URL, response.StatusCode, body, err)
	}
	return response, nil
}

func (r *referee) judge(request *http.Request, response *http.Response, body []byte) error {
	route, parameters, err := router().FindRoute(request)
	if err != nil {
		return fits("Refusal", body)
	}
	if request.GetBody != nil {
		request.Body, _ = request.GetBody()
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: func(_ context.Context, in *openapi3filter.AuthenticationInput) error {
			if request.Header.Get(in.SecurityScheme.Name)+request.Header.Get("Authorization") == "" {
				return in.NewError(nil)
			}
			return nil
		},
	}}
	if response.StatusCode < http.StatusBadRequest {
		r.succeeded.Store(route.Operation.OperationID, true)
		if route.Operation.Responses.Status(response.StatusCode) == nil || openapi3filter.ValidateRequest(request.Context(), input) != nil {
			return &openapi3filter.RequestError{Reason: "it should not have succeeded so", Err: openapi3filter.ValidateRequest(request.Context(), input)}
		}
	}
	if status := response.StatusCode; (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && response.Header.Get("Retry-After") == "" {
		return &openapi3filter.ResponseError{Reason: "it has no Retry-After"}
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
	})
}

// operations lists the file's, as [api.API.Operations] does.
func operations(wanted func(*openapi3.Operation) bool) (all []string) {
	for path, item := range described().Paths.Map() {
		for method, operation := range item.Operations() {
			if wanted(operation) {
				all = append(all, operation.OperationID+" "+method+" "+path)
			}
		}
	}
	slices.Sort(all)
	return all
}

func every(*openapi3.Operation) bool { return true }

func TestEveryRouteHasItsOperationAndEveryOperationItsRoute(t *testing.T) {
	if err := sitetest.Must(openapi3.NewLoader().LoadFromData(api.Description)).Validate(t.Context()); err != nil {
		t.Error(err)
	}
	served, listed := slices.Sorted(slices.Values(api.New(api.Options{}).Operations())), operations(every)
	if !slices.Equal(served, listed) {
		t.Errorf("served:\n%s\nin openapi.yaml:\n%s", strings.Join(served, "\n"), strings.Join(listed, "\n"))
	}
}
