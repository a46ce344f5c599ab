package text

import "testing"

func TestShortSymbol(t *testing.T) {
	const long = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"
	for name, want := range map[string]string{
		"std::less<int>::operator()":                            "std::less<int>::operator()",
		"std::vector<" + long + " >::resize":                    "std::vector<…>::resize",
		long + "::operator<<":                                   "std::basic_string<…>::operator<<",
		long + "::operator->":                                   "std::basic_string<…>::operator->",
		"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop": "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop",
		"cut<" + long:                                           "cut<" + long,
	} {
		if got := ShortSymbol(name); got != want {
			t.Errorf("%s became %s, not %s", name, got, want)
		}
	}
}
