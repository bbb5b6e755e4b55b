package diff

import "github.com/countersign/countersign/internal/contract"

const (
	major, minor, patch     = contract.Major, contract.Minor, contract.Patch
	backward, forward, full = contract.Backward, contract.Forward, contract.Full
)

// The rule table. A new rule about a field is a value here, with its OnField, and a file in examples. A rule about anything else is
// reported by the comparison of that part, such as differ.servers. After adding one, run make golden.
var (
	ContractRemoved = define(Rule{
		ID: "contract-removed", Level: major, Breaks: forward,
		Summary:   "A contract is gone, is no longer recognised, or has left the policy's paths.",
		Remedy:    "Keep it, marked as deprecated, until its consumers have moved.",
		Migration: "Stop reading it.",
	})
	ModelRemoved = define(Rule{
		ID: "model-removed", Level: major, Breaks: forward,
		Summary:   "A table, topic or other model is gone.",
		Remedy:    "Keep it, marked as deprecated, until its consumers have moved.",
		Migration: "Stop reading it.",
	})
	ModelRenamed = define(Rule{
		ID: "model-renamed", Level: major, Breaks: full,
		Summary:   "A model has another name.",
		Remedy:    "Offer it under both names until its consumers have moved.",
		Migration: "Read it under its new name.",
	})
	FieldRemoved = define(Rule{
		ID: "field-removed", Level: major, Breaks: forward,
		Summary:   "A field is gone.",
		Remedy:    "Keep it, marked with `countersign deprecate`, until its consumers have moved.",
		Migration: "Stop reading it.",
	})
	FieldRenamed = define(Rule{
		ID: "field-renamed", Level: major, Breaks: full,
		Summary:   "A field has another name, in the contract or in the warehouse.",
		Remedy:    "Add the new field, write both, mark the old one with `countersign deprecate`, and remove it later.",
		Migration: "Read it under its new name.",
	})
	FieldAddedRequired = define(Rule{
		ID: "field-added-required", Level: major, Breaks: backward,
		Summary:   "A new field is required and has no default.",
		Remedy:    "Make it optional, or give it a default.",
		Migration: "Always write it.",
	})
	TypeChanged = define(Rule{
		ID: "type-changed", Level: major, Breaks: full,
		Summary:   "A type is neither a wider nor a narrower form of the old one.",
		Remedy:    "Add a field of the new type, write both, mark the old one with `countersign deprecate`, and remove it later.",
		Migration: "Convert what you have stored, and read the new type.",
	})
	TypeNarrowed = define(Rule{
		ID: "type-narrowed", Level: major, Breaks: backward,
		Summary:   "A type holds fewer values: it has less length, precision or width.",
		Remedy:    "Add a field of the new type, write both, mark the old one with `countersign deprecate`, and remove it later.",
		Migration: "Check that what you write or have stored still fits.",
	})
	FieldBecameNullable = define(Rule{
		ID: "field-became-nullable", Level: major, Breaks: forward,
		Summary:   "A field may now be null.",
		Remedy:    "Keep it not null, and write a value that stands for \"unknown\".",
		Migration: "Handle nulls.",
		OnField:   becameNullable,
	})
	FieldBecameOptional = define(Rule{
		ID: "field-became-optional", Level: major, Breaks: forward,
		Summary:   "A field may now be absent.",
		Remedy:    "Keep it required.",
		Migration: "Handle its absence.",
		OnField:   becameOptional,
	})
	FieldBecameRequired = define(Rule{
		ID: "field-became-required", Level: major, Breaks: backward,
		Summary:   "A field must now be present, or not null.",
		Remedy:    "Leave it optional, and promise its completeness in a quality rule.",
		Migration: "Always write it.",
		OnField:   becameRequired,
	})
	EnumValueRemoved = define(Rule{
		ID: "enum-value-removed", Level: major, Breaks: backward,
		Summary:   "An allowed value is gone.",
		Remedy:    "Keep it in the list, even if it is no longer written.",
		Migration: "Stop relying on that value.",
	})
	ConstraintAdded = define(Rule{
		ID: "constraint-added", Level: major, Breaks: backward,
		Summary: "A field has a new range, pattern, format or list of allowed values.",
		Remedy:  "Promise it in a quality rule instead.",
	})
	ConstraintTightened = define(Rule{
		ID: "constraint-tightened", Level: major, Breaks: backward,
		Summary: "A constraint allows fewer values, or a model no longer allows further fields.",
		Remedy:  "Keep the old constraint, and promise the tighter one in a quality rule.",
	})
	ConstraintRemoved = define(Rule{
		ID: "constraint-removed", Level: major, Breaks: forward,
		Summary: "A range, pattern, format or list of allowed values is gone.",
		Remedy:  "Loosen it instead of dropping it.",
	})
	KeyRemoved = define(Rule{
		ID: "key-removed", Level: major, Breaks: forward,
		Summary: "A primary key, a uniqueness or a relationship is gone.",
		Remedy:  "Keep it: joins and counts downstream rely on it.",
	})
	KeyChanged = define(Rule{
		ID: "key-changed", Level: major, Breaks: full,
		Summary: "A primary key has other fields, or a relationship another target.",
		Remedy:  "Keep the old key as a unique key, or publish the data as a new model.",
	})
	QualityRemoved = define(Rule{
		ID: "quality-removed", Level: major,
		Summary: "A quality rule is gone.",
		Remedy:  "Keep the rule.",
	})
	QualityWeakened = define(Rule{
		ID: "quality-weakened", Level: major,
		Summary: "A quality rule promises less, or has a lower severity.",
		Remedy:  "Keep the old threshold and severity.",
	})
	SLARemoved = define(Rule{
		ID: "sla-removed", Level: major,
		Summary: "A service level is gone.",
		Remedy:  "Keep the service level.",
	})
	SLAWeakened = define(Rule{
		ID: "sla-weakened", Level: major,
		Summary: "A service level promises less.",
		Remedy:  "Keep the old service level.",
	})
	MeaningChanged = define(Rule{
		ID: "meaning-changed", Level: major, Obscures: true,
		Summary:   "A declared unit, time zone or default is another, or the major version rose with no break found.",
		Remedy:    "Put the new meaning in a new field.",
		Migration: "Check every calculation that uses it.",
	})
	LocationChanged = define(Rule{
		ID: "location-changed", Level: major,
		Summary:   "The data has another server, topic, table or serialization, or one of them is gone.",
		Remedy:    "Serve the data in both places until its consumers have moved.",
		Migration: "Read from the new place.",
	})
	StatusWithdrawn = define(Rule{
		ID: "status-withdrawn", Level: major,
		Summary: "A contract is retired, disabled, back to draft, no longer enforced, less accessible, " +
			"or moved to where the policy asks less of it.",
		Remedy: "Mark it as deprecated first.",
	})
	PolicyLoosened = define(Rule{
		ID: "policy-loosened", Level: major,
		Summary: "The contract's own change policy protects less.",
		Remedy:  "Keep the old policy.",
	})
	Undecided = define(Rule{
		ID: "undecided", Level: major, Obscures: true,
		Summary: "Something that bears on the data changed in a way that cannot be ordered, such as SQL, free text or a pattern.",
		Remedy:  "Keep the old wording, and add the new one beside it if it promises more.",
	})
	ContractAdded = define(Rule{
		ID: "contract-added", Level: minor,
		Summary: "There is a new contract.",
	})
	ModelAdded = define(Rule{
		ID: "model-added", Level: minor,
		Summary: "There is a new model.",
	})
	FieldAdded = define(Rule{
		ID: "field-added", Level: minor,
		Summary: "A new field is optional or has a default.",
	})
	TypeWidened = define(Rule{
		ID: "type-widened", Level: minor, Breaks: forward, Widens: true,
		Summary: "A type holds all the old values and more.",
		Remedy:  "Keep the old type, and add a field of the wider one.",
	})
	EnumValueAdded = define(Rule{
		ID: "enum-value-added", Level: minor, Breaks: forward, Widens: true,
		Summary:   "There is a new allowed value. It is major in an Avro enum that had no default, since old readers fail on it.",
		Remedy:    "Make sure that consumers can handle a value they do not know.",
		Migration: "Handle the new value.",
	})
	ConstraintLoosened = define(Rule{
		ID: "constraint-loosened", Level: minor, Breaks: forward, Widens: true,
		Summary: "A constraint allows more values, or a model now allows further fields.",
		Remedy:  "Keep the old constraint.",
	})
	PresenceChanged = define(Rule{
		ID: "presence-changed", Level: minor,
		Summary: "A Protobuf field has gained or lost `optional`, which tells an unset field from one with its default.",
	})
	KeyAdded = define(Rule{
		ID: "key-added", Level: minor, Breaks: backward,
		Summary: "There is a new primary key, uniqueness or relationship.",
	})
	QualityAdded = define(Rule{
		ID: "quality-added", Level: minor,
		Summary: "There is a new quality rule.",
	})
	QualityStrengthened = define(Rule{
		ID: "quality-strengthened", Level: minor,
		Summary: "A quality rule promises more, or has a higher severity.",
	})
	SLAAdded = define(Rule{
		ID: "sla-added", Level: minor,
		Summary: "There is a new service level.",
	})
	SLAStrengthened = define(Rule{
		ID: "sla-strengthened", Level: minor,
		Summary: "A service level promises more.",
	})
	Deprecated = define(Rule{
		ID: "deprecated", Level: minor,
		Summary: "A field, a model or the contract is marked as deprecated, or gets a sunset date. Its consumers are notified.",
	})
	ClassificationChanged = define(Rule{
		ID: "classification-changed", Level: minor,
		Summary: "A classification or a mark for personal data is another.",
	})
	LocationAdded = define(Rule{
		ID: "location-added", Level: minor,
		Summary: "There is a new server, or more is said about where the data is.",
	})
	StatusRaised = define(Rule{
		ID: "status-raised", Level: minor,
		Summary: "A contract has left draft or retirement, is now enforced or more accessible, or a deprecation is lifted.",
	})
	DescriptionChanged = define(Rule{
		ID: "description-changed", Level: patch,
		Summary: "Prose has changed.",
	})
	OwnerChanged = define(Rule{
		ID: "owner-changed", Level: patch,
		Summary: "The owner or contact is another.",
	})
	PolicyTightened = define(Rule{
		ID: "policy-tightened", Level: patch,
		Summary: "The contract's own change policy protects more.",
	})
	MetadataChanged = define(Rule{
		ID: "metadata-changed", Level: patch,
		Summary: "A key that no other rule reads has changed, or a local or development server.",
	})
)
