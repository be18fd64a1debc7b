#include <wavec.h>

#include <string>

int main()
{
    return std::string(wavec_version()) != WAVEC_VERSION;
}
