-- A limiter takes a caller's state ('' at first) and returns the state after one more request, or nil and the
-- milliseconds until one would pass. A state that is a window old is as good as none.
local LIMITERS = {}
--@include limiters/fixed-window
--@include limiters/sliding-window
--@include limiters/token-bucket
--@include limiters/leaky-bucket
