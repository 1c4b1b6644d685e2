package analyse

var agreementKind Kind
