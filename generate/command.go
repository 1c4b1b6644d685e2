package generate

var commandKind Kind
