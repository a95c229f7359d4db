// Package api holds the shapes of requests and replies.
package api

// CheckoutV1 is the reply that the old mobile apps read.
type CheckoutV1 struct {
	Total int64 `json:"total"`
}

// CheckoutV2 is the reply that the web shop reads.
type CheckoutV2 struct {
	Total    int64  `json:"total"`
	Rounding int64  `json:"rounding"`
	Currency string `json:"currency"`
}
