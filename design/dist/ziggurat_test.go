package dist

import (
	"math"
	"testing"
)

func TestTopLayerHasTheSameArea(t *testing.T) {
	top, first := edge[layers-1]*(1-height[layers-1]), edge[1]*(height[2]-height[1])
	if math.Abs(top/first-1) > 1e-9 {
		t.Errorf("the top layer has area %v, and the others %v", top, first)
	}
}
