package analyse

var regressionKind Kind
