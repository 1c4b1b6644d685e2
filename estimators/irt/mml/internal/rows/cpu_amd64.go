package rows

import "golang.org/x/sys/cpu"

var hasAVX = cpu.X86.HasAVX && cpu.X86.HasAVX2
