package analyse

var proxyCalibrationKind Kind
