package generate

var proxySurveyKind Kind
