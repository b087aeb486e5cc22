package commonport

import "time"

// Clock returns the current time. Production code passes time.Now.
type Clock func() time.Time
