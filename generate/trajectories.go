package generate

var trajectoriesKind Kind
