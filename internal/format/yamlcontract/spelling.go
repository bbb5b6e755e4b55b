package yamlcontract

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/internal/format/spelling"
)

// The keys that each sort of element can have.
var (
	elementKeys = slices.Concat(keyPhysicalName, keyPhysicalType, keyLogicalType, keyType, keyAliases, keyDeprecated, keySunset, keyCustom,
		KeyFields, keyRequired, keyExtra, keyConstraints, keyPrimary, keyUnique, keyRelationships, keyQuality, keyConfig)
	modelKeys = slices.Concat(elementKeys, keyModelName, KeyRequiredColumns, keyOptionalColumns, KeyColumnTypes, keyEmbedded, keySLA)

	fieldLexicon = lexicon(fieldTerms, elementKeys, keyFieldName, keyTypeOptions, keyItems, keyItemType, keyMaxLength, keyMinLength,
		keyExactLength, keyPrecision, keyScale, keyOptional, keyNullable, keyNotNull, keyEnum, keyMinimum, keyMaximum, keyExclusiveMin,
		keyExclusiveMax, keyPattern, keyFormat, keyMultipleOf, keyUniqueItems, keyMinItems, keyMaxItems, keyMissingValues)
	modelLexicon    = lexicon(contractTerms, modelKeys)
	contractLexicon = lexicon(contractTerms, modelKeys, KeyID, keyVersion, KeyModels, keyConsumers, keyStatus, KeyDefinitions, keyServers,
		keyChangePolicy, keyBreaking, keyHarmless, keyNotice)
	promiseLexicon = lexicon(promiseTerms, keyMetric, keyArguments, keyTarget, keyTargets, keySeverity, keyStatement, keyCondition,
		keyQuery, keyAmount, keyBetween, keyEqual, keyAbove, keyBelow, keyAtLeast, keyAtMost, keyEnum, keyPattern,
		keyMissingValues, keyUnit)
	consumerLexicon = lexicon(nil, keyConsumerName, keyConsumerOwners, keyConsumerFields, keyConsumerRange, keyProduces, keyStrict,
		keyTolerates)
)

func lexicon(table terms, keys ...Key) *spelling.Lexicon {
	return spelling.Folded(slices.AppendSeq(slices.Concat(keys...), maps.Keys(table))...)
}

// checkSpelling looks for slips among the keys that nobody has removed. A custom property is its author's word, so it is left alone.
func (r *Reader) checkSpelling(s *Section, known *spelling.Lexicon) {
	for i := range s.slots {
		if sl := &s.slots[i]; !sl.taken && !sl.custom && !sl.isOwnTerm && sl.standsFor == "" {
			r.src.CheckSpelling(known, sl.Entry)
		}
	}
}
