package analyse

var commandKind Kind
