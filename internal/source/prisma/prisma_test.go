package prisma_test

import (
	"testing"

	"github.com/countersign/countersign/internal/source/prisma"
	"github.com/countersign/countersign/internal/testkit/schematest"
)

func TestCases(t *testing.T) { schematest.Run(t, prisma.Read) }

func FuzzRead(f *testing.F) { schematest.Fuzz(f, prisma.Read) }
