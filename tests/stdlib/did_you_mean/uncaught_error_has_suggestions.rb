# status: 1
{ colour: 1 }.fetch(:color)
