package kb

// Flattening reports whether a copy of the head is being made aside.
func (k *Base) Flattening() (is bool) {
	k.turn <- struct{}{}
	defer k.turn.End()
	return k.flattening != nil
}

// FlattenAside has such a copy made, whether or not it is due. It is for whoever has the turn.
func (k *Base) FlattenAside() { k.flatten(true) }

// GivenWay counts the transactions that have. It is for whoever has the turn.
func (k *Base) GivenWay() int { return k.tally.GaveWay }
