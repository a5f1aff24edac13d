package history

// Machines are the user's other machines.
type Machines interface{}
