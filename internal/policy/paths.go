package policy

// MentionedPaths returns the patterns by which the policy speaks of contracts outside its list of them: the paths of its overrides,
// and what its consumers, samples and sources name. The last three can be ids as well.
func (p *Policy) MentionedPaths() Globs {
	var globs Globs
	for _, o := range p.overrides {
		globs = append(globs, o.paths...)
	}
	for _, c := range p.Consumers {
		globs = append(globs, c.Contract)
	}
	for _, s := range p.Samples {
		globs = append(globs, s.Contract)
	}
	for _, s := range p.Sources {
		globs = append(globs, s.Contract)
	}
	return globs
}
