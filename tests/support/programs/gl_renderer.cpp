// Draws with OpenGL. Besides those in frame_loop.h it takes:
//
//     api     egl, which needs no display, or glx
//     route   linked, or dlopen to look the swap and the drawing up as SDL does
//     device  simulated, to spend `work` tenths of a millisecond on the simulated GPU instead
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>

#include <array>
#include <functional>

#include "drivers/simulated_work.h"
#include "frame_loop.h"

namespace {

using load::check;

constexpr int side = 256;

struct Window3d {
    std::function<void()> swap;
    decltype(&glClear) clear = glClear;
};

template <class Function>
Function* find(Function* linked, const char* library, const char* name, bool looks_up) {
    return looks_up ? reinterpret_cast<Function*>(dlsym(dlopen(library, RTLD_NOW), name)) : linked;
}

Window3d open_egl(bool looks_up) {
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device,
                                                                                         &count);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display, nullptr, nullptr);
    eglBindAPI(EGL_OPENGL_API);
    const std::array<EGLint, 5> needs{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                      EGL_OPENGL_BIT, EGL_NONE};
    const std::array<EGLint, 5> size{EGL_WIDTH, side, EGL_HEIGHT, side, EGL_NONE};
    EGLConfig config = nullptr;
    eglChooseConfig(display, needs.data(), &config, 1, &count);
    EGLSurface surface = eglCreatePbufferSurface(display, config, size.data());
    const bool is_current =
        eglMakeCurrent(display, surface, surface,
                       eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr)) != 0;
    check(is_current ? 0 : -1, "make an EGL context");

    auto* const swap = find(eglSwapBuffers, "libEGL.so.1", "eglSwapBuffers", looks_up);
    auto* const look_up = find(eglGetProcAddress, "libEGL.so.1", "eglGetProcAddress", looks_up);
    return {[=] { swap(display, surface); },
            looks_up ? reinterpret_cast<decltype(&glClear)>(look_up("glClear")) : glClear};
}

Window3d open_glx(bool looks_up) {
    Display* const display = XOpenDisplay(nullptr);
    check(display == nullptr ? -1 : 0, "open the display");
    std::array<int, 3> needs{GLX_RGBA, GLX_DOUBLEBUFFER};
    XVisualInfo* const visual = glXChooseVisual(display, DefaultScreen(display), needs.data());
    XSetWindowAttributes attributes{.colormap = XCreateColormap(display, DefaultRootWindow(display),
                                                                visual->visual, AllocNone)};
    const Window window =
        XCreateWindow(display, DefaultRootWindow(display), 0, 0, side, side, 0, visual->depth,
                      InputOutput, visual->visual, CWColormap, &attributes);
    XMapWindow(display, window);
    check(glXMakeCurrent(display, window, glXCreateContext(display, visual, nullptr, True)) != 0
              ? 0
              : -1,
          "make a GLX context");

    auto* const swap = find(glXSwapBuffers, "libGL.so.1", "glXSwapBuffers", looks_up);
    return {[=] { swap(display, window); }, find(glClear, "libGL.so.1", "glClear", looks_up)};
}

void use_shader() {
    const char* const source = R"(#version 120
        void main() {
            float x = gl_FragCoord.x;
            for (int i = 0; i < 8; ++i) x = sin(x) + gl_FragCoord.y;
            gl_FragColor = vec4(x);
        })";
    const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    const GLuint program = glCreateProgram();
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);
    // Otherwise a driver may skip all but the last layer.
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    check(static_cast<int>(glGetError()), "use the shader");
}

}  // namespace

int main(int argc, char** argv) {
    const load::Options options{argc, argv};
    const bool looks_up = options.text("route") == "dlopen";
    const Window3d window = options.text("api") == "glx" ? open_glx(looks_up) : open_egl(looks_up);
    use_shader();
    const int layers = options.number("work", 20);
    if (options.text("device") == "simulated") {
        simulated::use_graphics_channel();
        simulated::Queue queue;
        // A frame waits twice for its turn: to be drawn, and to be presented.
        draw_frames(options, [&] {
            window.clear(GL_COLOR_BUFFER_BIT);
            for (const int microseconds : {100 * layers, 10})
                simulated::wait_for(*simulated::enqueue(queue, {microseconds}));
            window.swap();
        });
        return 0;
    }
    draw_frames(options, [&] {
        window.clear(GL_COLOR_BUFFER_BIT);
        for (int layer = 0; layer < layers; ++layer) glRectf(-1, -1, 0, 0);
        window.swap();
        glFinish();
    });
}
