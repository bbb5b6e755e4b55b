package protobuf

import (
	"math/big"
	"strconv"
)

// A preset is the value that an unset field reads as.
type preset struct {
	// text is the same for equal values. It is empty for a zero of any type.
	text   string
	isText bool
}

func (f *field) canHaveDefault() bool {
	return f.cardinality != repeated && f.kind != messageKind && f.kind != groupKind
}

// json returns the field's name in JSON.
func (f *field) json() string {
	if stated := f.options.get(traitJSONName); stated.name != "" {
		return stated.value
	}
	return f.jsonName
}

func (f *field) unstatedPreset() preset {
	if f.kind == enumKind && len(f.target.values) > 0 {
		return numberPreset(number(f.target.values[0].number))
	}
	return preset{}
}

func (f *field) preset() preset {
	stated, name := f.options.get(traitDefault), scalarNames[f.kind]
	switch {
	case stated.name == "":
		return f.unstatedPreset()
	case name == "string" || name == "bytes":
		return preset{text: stated.value, isText: stated.value != ""}
	case name == "bool":
		return numberPreset(map[string]string{"true": "1"}[stated.value])
	case name == "float" || name == "double":
		bits := scalarTypes[name].Bits
		parsed, _ := strconv.ParseFloat(stated.value, bits)
		return numberPreset(strconv.FormatFloat(parsed, 'g', -1, bits))
	case name == "enum":
		for _, v := range f.target.values {
			if v.name == stated.value {
				return numberPreset(number(v.number))
			}
		}
	}
	return numberPreset(stated.value)
}

func numberPreset(text string) preset {
	if r, ok := new(big.Rat).SetString(text); ok && r.IsInt() {
		text = r.RatString()
	}
	if text == "0" {
		return preset{}
	}
	return preset{text: text}
}
